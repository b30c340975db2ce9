module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: i32) attributes {accelerator = "neura", graft.pointees = ["i32", ""]} {
    %0 = "neura.and"(%arg1) {rhs_value = -2 : i32} : (i32) -> i32
    %1 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    %2 = "neura.icmp"(%1, %arg1) <{cmpType = "slt"}> : (i32, i32) -> i1
    %3 = "neura.sel"(%2, %0, %1) : (i1, i32, i32) -> i32
    neura.br %1 : i32 to ^bb1
  ^bb1(%4: i32):
    %5 = "neura.icmp"(%4, %3) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %5 : i1 then to ^bb2 else to ^bb3
  ^bb2:
    %6 = "neura.add"(%4) {rhs_value = 1 : i32} : (i32) -> i32
    %7 = "neura.xor"(%4) {rhs_value = 1 : i32} : (i32) -> i32
    %8 = "neura.xor"(%6) {rhs_value = 1 : i32} : (i32) -> i32
    %9 = neura.load_indexed %arg0[%7 : i32] !llvm.ptr : i32
    %10 = neura.load_indexed %arg0[%8 : i32] !llvm.ptr : i32
    %11 = "neura.add"(%9, %4) : (i32, i32) -> i32
    %12 = "neura.add"(%10, %6) : (i32, i32) -> i32
    neura.store_indexed %11 to %arg0[%7 : i32] !llvm.ptr : i32
    neura.store_indexed %12 to %arg0[%8 : i32] !llvm.ptr : i32
    %13 = "neura.add"(%4) {rhs_value = 2 : i32} : (i32) -> i32
    neura.br %13 : i32 to ^bb1
  ^bb3:
    %14 = "neura.icmp"(%3, %arg1) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %14 : i1 then to ^bb4 else to ^bb8
  ^bb4:
    neura.br %3 : i32 to ^bb5
  ^bb5(%15: i32):
    %16 = "neura.icmp"(%15, %arg1) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %16 : i1 then to ^bb6 else to ^bb7
  ^bb6:
    %17 = "neura.xor"(%15) {rhs_value = 1 : i32} : (i32) -> i32
    %18 = neura.load_indexed %arg0[%17 : i32] !llvm.ptr : i32
    %19 = "neura.add"(%18, %15) : (i32, i32) -> i32
    neura.store_indexed %19 to %arg0[%17 : i32] !llvm.ptr : i32
    %20 = "neura.add"(%15) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %20 : i32 to ^bb5
  ^bb7:
    neura.br to ^bb8
  ^bb8:
    "neura.return"() : () -> ()
  }
}
