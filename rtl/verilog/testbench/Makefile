# Builds the array and its testbench with Verilator, and runs a kernel on it.
#
#   make              builds obj/simulator
#   make run          runs kernel.bits on inputs.hex and memory.hex, and writes dump.hex
#   make check        compares the output and dump.hex with expected.txt and expected.hex
#   make TRACE=1 run  also writes waveform.vcd; `make clean` first
#   make lint         checks the array alone
#   make synth        synthesises it with Yosys, into synthesis.log

VERILATOR ?= verilator
YOSYS ?= yosys
BITS ?= kernel.bits
INPUTS ?= inputs.hex
MEMORY ?= memory.hex

ARRAY := $(shell cat files.txt)

obj/simulator: obj/Vgraft_testbench.mk
	$(MAKE) -s -C obj -f Vgraft_testbench.mk OPT_FAST=-Og OPT_SLOW=-O0 OPT_GLOBAL=-O0 VM_PARALLEL_BUILDS=0

obj/Vgraft_testbench.mk: $(ARRAY) $(wildcard testbench/*)
	$(VERILATOR) --cc --exe --top-module graft_testbench --Mdir obj -o simulator -Itestbench \
	  -Wno-fatal -fno-table --x-assign 0 --x-initial fast $(if $(TRACE),--trace --trace-max-width 1024) \
	  testbench/sharing.vlt $(ARRAY) testbench/graft_testbench.sv testbench/main.cpp testbench/math.cpp
	touch $@

run: obj/simulator
	obj/simulator +bits=$(BITS) +inputs=$(INPUTS) +memory=$(MEMORY) +dump=dump.hex \
	  $(if $(TRACE),+waveform=waveform.vcd) | grep -v finish > output.txt
	@cat output.txt
	@grep -q ^cycles output.txt

check: run
	! grep -vxFf output.txt expected.txt
	diff expected.hex dump.hex

lint:
	$(VERILATOR) --lint-only -Wall --top-module graft_array $(ARRAY)

synth:
	$(YOSYS) -q -l synthesis.log -p 'read_verilog -sv $(ARRAY); synth -top graft_array -noabc; check -assert; stat'

clean:
	rm -rf obj output.txt dump.hex waveform.vcd synthesis.log

.PHONY: run check lint synth clean
