# A small integer array without operand merge or loop counters, as a start for `graft suggest`.
architecture: {name: small}
per_cgra_defaults: {rows: 2, columns: 3, ctrl_mem_items: 8}
capabilities: {operand_merge: false, loop_restart: false, phi_inputs: 2, immediate_operands: 2}
tile_defaults:
  num_registers: 16
  fu_types: [add, mul, logic, cmp, sel, type_conv, grant, phi, constant, return, mem]
