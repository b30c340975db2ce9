add: 1
shl: 2
load_indexed: 2
