architecture: {name: holed}
per_cgra_defaults: {rows: 3, columns: 3, ctrl_mem_items: 24, base_topology: mesh}
tile_defaults:
  fu_types: [add, mul, logic, cmp, sel, type_conv, shift, grant, phi, constant, loop_control, return,
             mem, mem_indexed]
tile_overrides:
  - {tile_x: 2, tile_y: 2, existence: false}
link_overrides:
  - {src_tile_x: 0, src_tile_y: 0, dst_tile_x: 1, dst_tile_y: 0, existence: false}
