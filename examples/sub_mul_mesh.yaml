# A 4x4 mesh in which every tile has the unit that sub_mul.rules defines.
architecture: {name: sub_mul_mesh}
per_cgra_defaults: {rows: 4, columns: 4}
tile_defaults:
  num_registers: 32
  fu_types: [add, mul, div, logic, cmp, sel, type_conv, shift, grant, phi, constant,
             loop_control, return, mem, mem_indexed, sub_mul]
