# An integer array as chips have it: 32 bits, no divider, and four ports to a scratchpad of 32 KiB.
architecture: {name: edge_4x4}
per_cgra_defaults: {rows: 4, columns: 4, ctrl_mem_items: 32, base_topology: mesh}
capabilities:
  width: 32
  scratchpad: {banks: 8}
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
