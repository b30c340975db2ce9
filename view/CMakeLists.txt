graft_library(view graft_arch graft_frontend)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
graft_embed(graft_view page_files ${here}/page.html ${here}/page.css ${here}/page.js)
