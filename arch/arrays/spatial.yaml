# An array for steering form: each op keeps its tile. Memory is on the tiles with x = 0 or y = 0.
architecture: {name: spatial_8x8}
per_cgra_defaults: {rows: 8, columns: 8, ctrl_mem_items: 1, base_topology: mesh}
capabilities:
  steering: {queue_depth: 4, flow_ops_per_tile: 2, channels: 3}
tile_defaults:
  num_registers: 0
  fu_types: [add, mul, div, fadd, fmul, fdiv, logic, cmp, sel, type_conv, shift, fadd_fadd, fmul_fadd, loop_control, constant, return, math]
tile_overrides:
  - {tile_x: 0, tile_y: 0, fu_types: &memory [add, mul, div, fadd, fmul, fdiv, logic, cmp, sel, type_conv, shift, fadd_fadd, fmul_fadd, loop_control, constant, return, math, mem, mem_indexed]}
  - {tile_x: 1, tile_y: 0, fu_types: *memory}
  - {tile_x: 2, tile_y: 0, fu_types: *memory}
  - {tile_x: 3, tile_y: 0, fu_types: *memory}
  - {tile_x: 4, tile_y: 0, fu_types: *memory}
  - {tile_x: 5, tile_y: 0, fu_types: *memory}
  - {tile_x: 6, tile_y: 0, fu_types: *memory}
  - {tile_x: 7, tile_y: 0, fu_types: *memory}
  - {tile_x: 0, tile_y: 1, fu_types: *memory}
  - {tile_x: 0, tile_y: 2, fu_types: *memory}
  - {tile_x: 0, tile_y: 3, fu_types: *memory}
  - {tile_x: 0, tile_y: 4, fu_types: *memory}
  - {tile_x: 0, tile_y: 5, fu_types: *memory}
  - {tile_x: 0, tile_y: 6, fu_types: *memory}
  - {tile_x: 0, tile_y: 7, fu_types: *memory}
