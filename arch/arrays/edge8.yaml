# The array `edge` with four times the tiles, ports and banks.
architecture: {name: edge_8x8}
per_cgra_defaults: {rows: 8, columns: 8, ctrl_mem_items: 32, base_topology: mesh}
capabilities:
  width: 32
  scratchpad: {banks: 32}
  sequencer: {switch_cycles: 4}
latencies: {load: 2, mul: 2}
tile_defaults:
  num_registers: 16
  fu_types: [add, mul, logic, cmp, sel, type_conv, shift, grant, loop_control, phi, constant, return]
tile_overrides:
  - {tile_x: 0, tile_y: 0, num_registers: 16, fu_types: &memory [add, mul, logic, cmp, sel, type_conv, shift, grant, loop_control, phi, constant, return, mem, mem_indexed]}
  - {tile_x: 0, tile_y: 1, num_registers: 16, fu_types: *memory}
  - {tile_x: 0, tile_y: 2, num_registers: 16, fu_types: *memory}
  - {tile_x: 0, tile_y: 3, num_registers: 16, fu_types: *memory}
  - {tile_x: 0, tile_y: 4, num_registers: 16, fu_types: *memory}
  - {tile_x: 0, tile_y: 5, num_registers: 16, fu_types: *memory}
  - {tile_x: 0, tile_y: 6, num_registers: 16, fu_types: *memory}
  - {tile_x: 0, tile_y: 7, num_registers: 16, fu_types: *memory}
  - {tile_x: 7, tile_y: 0, num_registers: 16, fu_types: *memory}
  - {tile_x: 7, tile_y: 1, num_registers: 16, fu_types: *memory}
  - {tile_x: 7, tile_y: 2, num_registers: 16, fu_types: *memory}
  - {tile_x: 7, tile_y: 3, num_registers: 16, fu_types: *memory}
  - {tile_x: 7, tile_y: 4, num_registers: 16, fu_types: *memory}
  - {tile_x: 7, tile_y: 5, num_registers: 16, fu_types: *memory}
  - {tile_x: 7, tile_y: 6, num_registers: 16, fu_types: *memory}
  - {tile_x: 7, tile_y: 7, num_registers: 16, fu_types: *memory}
