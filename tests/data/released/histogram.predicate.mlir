module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<4xi64>, i8 = dense<8> : vector<2xi64>, i1 = dense<8> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, !llvm.ptr<270> = dense<32> : vector<4xi64>, !llvm.ptr<272> = dense<64> : vector<4xi64>, f128 = dense<128> : vector<2xi64>, !llvm.ptr<271> = dense<32> : vector<4xi64>, i64 = dense<64> : vector<2xi64>, f80 = dense<128> : vector<2xi64>, "dlti.endianness" = "little", "dlti.stack_alignment" = 128 : i64>, llvm.ident = "Debian clang version 14.0.6"} {
  func.func @kernel(%arg0: !llvm.ptr {llvm.nocapture, llvm.noundef, llvm.readonly}, %arg1: !llvm.ptr {llvm.nocapture, llvm.noundef}) -> !llvm.void attributes {CConv = #llvm.cconv<ccc>, accelerator = "neura", dataflow_mode = "predicate", frame_pointer = #llvm.framePointerKind<none>, linkage = #llvm.linkage<external>, no_unwind, passthrough = ["nofree", "norecurse", "nosync", ["uwtable", "2"], ["min-legal-vector-width", "0"], "no-builtins", ["no-trapping-math", "true"], ["stack-protector-buffer-size", "8"], ["target-cpu", "x86-64"]], target_cpu = "x86-64", target_features = #llvm.target_features<["+cx8", "+fxsr", "+mmx", "+sse", "+sse2", "+x87"]>, tune_cpu = "generic", unnamed_addr = 1 : i64, visibility_ = 0 : i64} {
    %0 = "neura.grant_once"() <{constant_value = 0 : i64}> : () -> !neura.data<i64, i1>
    %1 = neura.reserve : !neura.data<i64, i1>
    %2 = neura.phi_start %0, %1 : !neura.data<i64, i1>, !neura.data<i64, i1> -> !neura.data<i64, i1>
    %3 = neura.load_indexed [%2 : !neura.data<i64, i1>]  {lhs_value = "%arg0"} : !neura.data<i32, i1>
    %4 = neura.load_indexed [%3 : !neura.data<i32, i1>]  {lhs_value = "%arg1"} : !neura.data<i32, i1>
    %5 = "neura.add"(%4) {rhs_value = 1 : i32} : (!neura.data<i32, i1>) -> !neura.data<i32, i1>
    neura.store_indexed %5 to [%3 : !neura.data<i32, i1>]  {rhs_value = "%arg1"} : !neura.data<i32, i1>
    %6 = "neura.grant_always"() <{constant_value = true}> : () -> !neura.data<i1, i1>
    %7, %8 = "neura.loop_control"(%6) <{end = 24 : i64, iterationType = "increment", start = 1 : i64, step = 1 : i64}> : (!neura.data<i1, i1>) -> (!neura.data<i64, i1>, !neura.data<i1, i1>)
    neura.ctrl_mov %7 -> %1 : !neura.data<i64, i1> !neura.data<i64, i1>
    %9 = "neura.not"(%8) : (!neura.data<i1, i1>) -> !neura.data<i1, i1>
    %10 = neura.grant_predicate %9, %9 : !neura.data<i1, i1>, !neura.data<i1, i1> -> !neura.data<i1, i1>
    neura.return_void %10 : !neura.data<i1, i1>
    neura.yield
  }
}

