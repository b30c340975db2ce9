module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr, %arg3: i32, %arg4: i64, %arg5: i32) attributes {accelerator = "neura"} {
    neura.br %arg3 : i32 to ^bb1
  ^bb1(%0: i32):
    %1 = "neura.icmp"(%0) <{cmpType = "sle"}> {lhs_value = 0 : i32} : (i32) -> i1
    neura.cond_br %1 : i1 then to ^bb2 else to ^bb4
  ^bb2:
    %2 = "neura.constant"() <{value = 2 : i32}> : () -> i32
    %3 = "neura.and"(%2) {rhs_value = 1 : i32} : (i32) -> i32
    %4 = "neura.gep"(%arg1, %3) <{operandSegmentSizes = array<i32: 1, 1>}> : (!llvm.ptr, i32) -> !llvm.ptr
    "neura.store"(%4) {lhs_value = 2 : i32} : (!llvm.ptr) -> ()
    neura.br %arg4 : i64 to ^bb5
  ^bb3:
    %5 = "neura.sub"(%0) {rhs_value = 3 : i32} : (i32) -> i32
    neura.br %5 : i32 to ^bb1
  ^bb4:
    "neura.return"() : () -> ()
  ^bb5(%6: i64):
    %7 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    %8 = "neura.icmp"(%7, %arg3) <{cmpType = "sle"}> : (i32, i32) -> i1
    neura.cond_br %8 : i1 then %7 : i32 to ^bb8 else to ^bb10
  ^bb6:
    %9 = "neura.sub"(%6) {rhs_value = 1 : i64} : (i64) -> i64
    %10 = "neura.icmp"(%9) <{cmpType = "slt"}> {lhs_value = 2 : i64} : (i64) -> i1
    neura.cond_br %10 : i1 then %9 : i64 to ^bb5 else to ^bb7
  ^bb7:
    neura.br to ^bb3
  ^bb8(%11: i32):
    neura.br to ^bb9
  ^bb9:
    %12 = "neura.add"(%11) {rhs_value = 1 : i32} : (i32) -> i32
    %13 = "neura.icmp"(%12, %arg3) <{cmpType = "sle"}> : (i32, i32) -> i1
    neura.cond_br %13 : i1 then %12 : i32 to ^bb8 else to ^bb10
  ^bb10:
    neura.br to ^bb6
  }
}
