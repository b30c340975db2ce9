# A small chip. Its four ports share three banks, so most kernels stall.
architecture: {name: small_chip}
per_cgra_defaults: {rows: 2, columns: 2, ctrl_mem_items: 32}
capabilities:
  width: 32
  scratchpad: {banks: 3, kib: 6}
  sequencer: {switch_cycles: 4}
latencies: {load: 2, mul: 2, div: 4, rem: 4, udiv: 4, urem: 4}
sizes: {store_words: 64}
tile_defaults:
  num_registers: 16
  fu_types: [add, mul, div, logic, cmp, sel, type_conv, shift, grant, loop_control, phi, constant,
             return, mem, mem_indexed]
