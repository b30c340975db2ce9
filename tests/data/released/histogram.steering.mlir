module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<4xi64>, i8 = dense<8> : vector<2xi64>, i1 = dense<8> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, !llvm.ptr<270> = dense<32> : vector<4xi64>, !llvm.ptr<272> = dense<64> : vector<4xi64>, f128 = dense<128> : vector<2xi64>, !llvm.ptr<271> = dense<32> : vector<4xi64>, i64 = dense<64> : vector<2xi64>, f80 = dense<128> : vector<2xi64>, "dlti.endianness" = "little", "dlti.stack_alignment" = 128 : i64>, llvm.ident = "Debian clang version 14.0.6"} {
  func.func @kernel(%arg0: !llvm.ptr {llvm.nocapture, llvm.noundef, llvm.readonly}, %arg1: !llvm.ptr {llvm.nocapture, llvm.noundef}) -> !llvm.void attributes {CConv = #llvm.cconv<ccc>, accelerator = "neura", dataflow_mode = "steering", frame_pointer = #llvm.framePointerKind<none>, linkage = #llvm.linkage<external>, no_unwind, passthrough = ["nofree", "norecurse", "nosync", ["uwtable", "2"], ["min-legal-vector-width", "0"], "no-builtins", ["no-trapping-math", "true"], ["stack-protector-buffer-size", "8"], ["target-cpu", "x86-64"]], target_cpu = "x86-64", target_features = #llvm.target_features<["+cx8", "+fxsr", "+mmx", "+sse", "+sse2", "+x87"]>, tune_cpu = "generic", unnamed_addr = 1 : i64, visibility_ = 0 : i64} {
    %0 = "neura.constant"() <{value = 0 : i64}> : () -> i64
    %1 = "neura.constant"() <{value = true}> : () -> i1
    %2, %3 = "neura.loop_control"(%1) <{end = 24 : i64, iterationType = "increment", start = 1 : i64, step = 1 : i64}> : (i1) -> (i64, i1)
    %4 = "neura.not"(%3) : (i1) -> i1
    %5 = neura.reserve : i1
    neura.ctrl_mov %3 -> %5 : i1 i1
    %6 = neura.reserve : i64
    neura.ctrl_mov %2 -> %6 : i64 i64
    %7 = neura.carry %0, %5, %6 : i64, i1, i64 -> i64
    %8 = neura.load_indexed [%7 : i64]  {lhs_value = "%arg0"} : i32
    %9 = neura.reserve : i1
    %10 = neura.carry %1, %5, %9 : i1, i1, i1 -> i1
    %11 = "neura.order"(%10, %8) : (i1, i32) -> i32
    %12 = neura.load_indexed [%11 : i32]  {lhs_value = "%arg1"} : i32
    %13 = neura.invariant %1, %5 : i1, i1 -> i1
    %14 = neura.false_steer %10, %13 : i1, i1 -> i1
    %15 = "neura.add"(%12) {rhs_value = 1 : i32} : (i32) -> i32
    %16 = "neura.store_indexed"(%15, %8) <{operandSegmentSizes = array<i32: 1, 0, 1>}> {rhs_value = "%arg1"} : (i32, i32) -> i1
    %17 = neura.merge %13, %16, %14 : i1, i1, i1 -> i1
    neura.ctrl_mov %17 -> %9 : i1 i1
    %18 = neura.false_steer %4, %3 : i1, i1 -> i1
    %19 = neura.false_steer %17, %3 : i1, i1 -> i1
    %20 = "neura.order"(%19, %18) : (i1, i1) -> i1
    neura.return_void %20 : i1
    neura.yield
  }
}

