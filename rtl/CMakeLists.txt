graft_library(rtl graft_arch graft_interp graft_frontend)

file(GLOB_RECURSE verilog CONFIGURE_DEPENDS verilog/*)
graft_embed(graft_rtl shipped_verilog ${verilog})
