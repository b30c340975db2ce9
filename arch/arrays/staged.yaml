# The default array with a sequencer, so that each loop can have a configuration of its own.
architecture: {name: staged_4x4}
per_cgra_defaults: {rows: 4, columns: 4, ctrl_mem_items: 20, base_topology: mesh}
capabilities:
  sequencer: {switch_cycles: 4}
tile_defaults:
  num_registers: 32
  fu_types: [add, mul, div, fadd, fmul, fdiv, logic, cmp, sel, type_conv, shift, fadd_fadd, fmul_fadd, grant, loop_control, phi, constant, return, math]
tile_overrides:
  - {tile_x: 0, tile_y: 0, num_registers: 32, fu_types: &memory [add, mul, div, fadd, fmul, fdiv, logic, cmp, sel, type_conv, shift, fadd_fadd, fmul_fadd, grant, loop_control, phi, constant, return, math, mem, mem_indexed]}
  - {tile_x: 1, tile_y: 0, num_registers: 32, fu_types: *memory}
  - {tile_x: 2, tile_y: 0, num_registers: 32, fu_types: *memory}
  - {tile_x: 3, tile_y: 0, num_registers: 32, fu_types: *memory}
  - {tile_x: 0, tile_y: 1, num_registers: 32, fu_types: *memory}
  - {tile_x: 0, tile_y: 2, num_registers: 32, fu_types: *memory}
  - {tile_x: 0, tile_y: 3, num_registers: 32, fu_types: *memory}
