graft_library(driver graft_prover graft_arch graft_frontend graft_interp $<TARGET_NAME_IF_EXISTS:graft_dsl>)
