# Every shipped unit and capability, and the units of units.rules. All tiles are alike, which keeps
# the simulator's build short.
architecture: {name: full}
per_cgra_defaults: {rows: 2, columns: 2, ctrl_mem_items: 32}
capabilities:
  sequencer: {switch_cycles: 4}
tile_defaults:
  num_registers: 28
  fu_types: [add, mul, div, fadd, fmul, fdiv, logic, cmp, sel, type_conv, shift, fadd_fadd,
             fmul_fadd, grant, loop_control, phi, constant, return, math, mem, mem_indexed,
             running_sum, sum_and_gap, primes, weigh, bump, clamp_to_byte, scaled_product,
             half_gap, pick, stream]
