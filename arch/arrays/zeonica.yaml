# The plain array without the ops that Zeonica lacks at commit 955fcde, and without slt and sgt,
# which it compares as unsigned.
architecture: {name: zeonica_4x4}
per_cgra_defaults: {rows: 4, columns: 4, ctrl_mem_items: 20, base_topology: mesh}
capabilities:
  operand_merge: false
  loop_restart: false
  lock_step: false
  phi_inputs: 2
  immediate_operands: 2
  without_ops: [grant_always, mul_add, icmp.ne, icmp.sle, icmp.ugt, icmp.uge, icmp.ule,
                icmp.slt, icmp.sgt, rem, udiv, urem, ashr, lshr, cast, fneg, fmax, fmin, fcmp, gep_typed]
tile_defaults:
  num_registers: 32
  fu_types: [add, mul, div, fadd, fmul, logic, cmp, sel, type_conv, shift, grant, phi, constant, return]
tile_overrides:
  - {tile_x: 0, tile_y: 0, num_registers: 32, fu_types: &memory [add, mul, div, fadd, fmul, logic, cmp, sel, type_conv, shift, grant, phi, constant, return, mem]}
  - {tile_x: 1, tile_y: 0, num_registers: 32, fu_types: *memory}
  - {tile_x: 2, tile_y: 0, num_registers: 32, fu_types: *memory}
  - {tile_x: 3, tile_y: 0, num_registers: 32, fu_types: *memory}
  - {tile_x: 0, tile_y: 1, num_registers: 32, fu_types: *memory}
  - {tile_x: 0, tile_y: 2, num_registers: 32, fu_types: *memory}
  - {tile_x: 0, tile_y: 3, num_registers: 32, fu_types: *memory}
