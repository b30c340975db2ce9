# The shipped array `edge`, with the unit of dot4.rules on each tile.
architecture: {name: edge_dot4}
per_cgra_defaults: {rows: 4, columns: 4, ctrl_mem_items: 32, base_topology: mesh}
capabilities:
  width: 32
  scratchpad: {banks: 8}
  sequencer: {switch_cycles: 4}
latencies: {load: 2, mul: 2}
tile_defaults:
  num_registers: 16
  fu_types: [add, mul, logic, cmp, sel, type_conv, shift, grant, loop_control, phi, constant, return, dot4]
tile_overrides:
  - {tile_x: 0, tile_y: 0, num_registers: 16, fu_types: &memory [add, mul, logic, cmp, sel, type_conv, shift, grant, loop_control, phi, constant, return, dot4, mem, mem_indexed]}
  - {tile_x: 0, tile_y: 1, num_registers: 16, fu_types: *memory}
  - {tile_x: 0, tile_y: 2, num_registers: 16, fu_types: *memory}
  - {tile_x: 0, tile_y: 3, num_registers: 16, fu_types: *memory}
