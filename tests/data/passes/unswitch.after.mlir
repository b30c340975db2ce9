module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: i32, %arg2: i1) attributes {accelerator = "neura"} {
    neura.cond_br %arg2 : i1 then to ^bb1 else to ^bb8
  ^bb1:
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %0 : i32 to ^bb2
  ^bb2(%1: i32):
    %2 = "neura.icmp"(%1, %arg1) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %2 : i1 then to ^bb3 else to ^bb7
  ^bb3:
    %3 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %3 : i32 to ^bb4
  ^bb4(%4: i32):
    %5 = "neura.icmp"(%4, %arg1) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %5 : i1 then to ^bb5 else to ^bb6
  ^bb5:
    neura.store_indexed %1 to %arg0[%4 : i32] !llvm.ptr : i32
    %6 = "neura.add"(%4) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %6 : i32 to ^bb4
  ^bb6:
    %7 = "neura.add"(%1) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %7 : i32 to ^bb2
  ^bb7:
    neura.br to ^bb12
  ^bb8:
    %8 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    neura.br %8 : i32 to ^bb9
  ^bb9(%9: i32):
    %10 = "neura.icmp"(%9, %arg1) <{cmpType = "slt"}> : (i32, i32) -> i1
    neura.cond_br %10 : i1 then to ^bb10 else to ^bb11
  ^bb10:
    %11 = "neura.add"(%9) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %11 : i32 to ^bb9
  ^bb11:
    neura.br to ^bb12
  ^bb12:
    "neura.return"() : () -> ()
  }
}
