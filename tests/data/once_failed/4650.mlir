module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr, %arg3: i32, %arg4: i64, %arg5: i32) attributes {accelerator = "neura"} {
    neura.br %arg3 : i32 to ^bb3
  ^bb1(%0: i32, %1: i1):
    %2 = "neura.icmp"(%0) <{cmpType = "sgt"}> {rhs_value = 0 : i32} : (i32) -> i1
    %3 = "neura.and"(%2, %1) : (i1, i1) -> i1
    neura.cond_br %3 : i1 then to ^bb6 else to ^bb5
  ^bb2(%4: i32, %5: i1):
    %6 = "neura.constant"() <{value = 20 : i32}> : () -> i32
    "neura.store"(%6, %arg1) : (i32, !llvm.ptr) -> ()
    neura.br %4, %5 : i32, i1 to ^bb1
  ^bb3(%7: i32):
    %8 = "neura.icmp"(%7) <{cmpType = "sgt"}> {rhs_value = 0 : i32} : (i32) -> i1
    %9 = "neura.and"(%8) {rhs_value = false} : (i1) -> i1
    neura.cond_br %9 : i1 then to ^bb4 else to ^bb7
  ^bb4:
    %10 = "neura.ashr"(%7) {rhs_value = 1 : i32} : (i32) -> i32
    %11 = "neura.sub"(%10, %arg5) : (i32, i32) -> i32
    %12 = "neura.gep"(%arg0) <{operandSegmentSizes = array<i32: 1, 0>}> {operand_1_value = 2 : i64} : (!llvm.ptr) -> !llvm.ptr
    "neura.store"(%11, %12) : (i32, !llvm.ptr) -> ()
    neura.br %10 : i32 to ^bb3
  ^bb5:
    "neura.return"() : () -> ()
  ^bb6:
    %13 = "neura.ashr"(%0) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %13, %1 : i32, i1 to ^bb2
  ^bb7:
    %14 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    %15 = "neura.add"(%14) {rhs_value = 0 : i32} : (i32) -> i32
    "neura.store"(%15, %arg0) : (i32, !llvm.ptr) -> ()
    %16 = "neura.constant"() <{value = false}> : () -> i1
    %17 = "neura.constant"() <{value = 2 : i32}> : () -> i32
    neura.cond_br %16 : i1 then %17, %16 : i32, i1 to ^bb1 else %17, %16 : i32, i1 to ^bb2
  }
}
