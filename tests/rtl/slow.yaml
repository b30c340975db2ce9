mul: 3
load: 2
fadd: 2
sum_and_gap: 2
