graft_test(prover graft_driver)
add_test(NAME shipped_rules COMMAND graft_cli check --shipped)
