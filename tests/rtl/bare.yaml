# No capabilities, few units, and a tile that has neither units nor registers.
architecture: {name: bare}
per_cgra_defaults: {rows: 2, columns: 2, ctrl_mem_items: 40}
capabilities: {operand_merge: false, loop_restart: false, phi_inputs: 2, immediate_operands: 2}
tile_defaults:
  num_registers: 32
  fu_types: [add, mul, fadd, fmul, logic, cmp, sel, type_conv, shift, grant, loop_control, phi,
             constant, return, mem]
tile_overrides:
  - {tile_x: 1, tile_y: 1, num_registers: 0, fu_types: []}
