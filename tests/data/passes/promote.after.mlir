module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i32) attributes {accelerator = "neura", graft.pointees = ["i32", "i32", ""]} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    %1 = "neura.icmp"(%0, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %1 : i1 then to ^bb1 else to ^bb5
  ^bb1:
    %2 = "neura.load"(%arg0) : (!llvm.ptr) -> i32
    %3 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %3, %2 : i32, i32 to ^bb2
  ^bb2(%4: i32, %5: i32):
    %6 = "neura.icmp"(%4, %arg2) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %6 : i1 then to ^bb3 else to ^bb4
  ^bb3:
    %7 = neura.load_indexed %arg1[%4 : i32] !llvm.ptr : i32
    %8 = "neura.add"(%5, %7) : (i32, i32) -> i32
    %9 = "neura.add"(%4) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %9, %8 : i32, i32 to ^bb2
  ^bb4:
    "neura.store"(%5, %arg0) : (i32, !llvm.ptr) -> ()
    neura.br to ^bb5
  ^bb5:
    "neura.return"() : () -> ()
  }
}
