graft_library(view graft_arch graft_frontend)

file(GLOB pages CONFIGURE_DEPENDS *.html *.css *.js)
graft_embed(graft_view page_files ${pages})
