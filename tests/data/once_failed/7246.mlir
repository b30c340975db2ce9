module {
  func.func @kernel(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr, %arg3: i32, %arg4: i64, %arg5: i32) attributes {accelerator = "neura"} {
    %0 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    %1 = "neura.icmp"(%0) <{cmpType = "ne"}> {rhs_value = 0 : i32} : (i32) -> i1
    neura.cond_br %1 : i1 then to ^bb10 else %0 : i32 to ^bb6
  ^bb1(%2: i32):
    neura.br %2 : i32 to ^bb2
  ^bb2(%3: i32):
    %4 = "neura.icmp"(%3) <{cmpType = "sgt"}> {rhs_value = 0 : i32} : (i32) -> i1
    neura.cond_br %4 : i1 then to ^bb4 else to ^bb7
  ^bb3:
    %5 = "neura.add"(%8) {rhs_value = 1 : i32} : (i32) -> i32
    %6 = "neura.icmp"(%5, %arg3) <{cmpType = "sle"}> : (i32, i32) -> i1
    neura.cond_br %6 : i1 then %5 : i32 to ^bb5 else to ^bb8
  ^bb4:
    %7 = "neura.sub"(%3) {rhs_value = 1 : i32} : (i32) -> i32
    neura.br %7 : i32 to ^bb1
  ^bb5(%8: i32):
    %9 = "neura.icmp"(%11, %11) <{cmpType = "sle"}> : (i32, i32) -> i1
    %10 = "neura.not"(%9) : (i1) -> i1
    neura.cond_br %10 : i1 then to ^bb11 else to ^bb9
  ^bb6(%11: i32):
    %12 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    %13 = "neura.icmp"(%12, %arg3) <{cmpType = "sle"}> : (i32, i32) -> i1
    neura.cond_br %13 : i1 then %12 : i32 to ^bb5 else to ^bb8
  ^bb7:
    "neura.return"() : () -> ()
  ^bb8:
    %14 = "neura.gep"(%arg2) <{operandSegmentSizes = array<i32: 1, 0>}> {operand_1_value = 3 : i64} : (!llvm.ptr) -> !llvm.ptr
    %15 = "neura.load"(%14) : (!llvm.ptr) -> f32
    %16 = "neura.load"(%arg2) : (!llvm.ptr) -> f32
    %17 = "neura.fadd"(%15, %16) : (f32, f32) -> f32
    %18 = "neura.gep"(%arg2) <{operandSegmentSizes = array<i32: 1, 0>}> {operand_1_value = 0 : i64} : (!llvm.ptr) -> !llvm.ptr
    %19 = "neura.load"(%18) : (!llvm.ptr) -> f32
    %20 = "neura.load_indexed"(%arg2) <{operandSegmentSizes = array<i32: 1, 0>}> {operand_1_value = 3 : i64} : (!llvm.ptr) -> f32
    %21 = "neura.fsub"(%19, %20) : (f32, f32) -> f32
    %22 = "neura.fadd"(%17, %21) : (f32, f32) -> f32
    "neura.store_indexed"(%22, %arg2) <{operandSegmentSizes = array<i32: 1, 1, 0>}> {operand_2_value = 0 : i64} : (f32, !llvm.ptr) -> ()
    %23 = "neura.gep"(%arg0) <{operandSegmentSizes = array<i32: 1, 0>}> {operand_1_value = 2 : i64} : (!llvm.ptr) -> !llvm.ptr
    %24 = "neura.load"(%23) : (!llvm.ptr) -> i32
    %25 = "neura.icmp"(%24, %arg5) <{cmpType = "ult"}> : (i32, i32) -> i1
    neura.cond_br %25 : i1 then %arg3 : i32 to ^bb2 else %arg3 : i32 to ^bb1
  ^bb9:
    neura.br to ^bb8
  ^bb10:
    %26 = "neura.constant"() <{value = 0 : i32}> : () -> i32
    %27 = "neura.rem"(%26) {rhs_value = 0 : i32} : (i32) -> i32
    neura.br %27 : i32 to ^bb6
  ^bb11:
    neura.br to ^bb3
  }
}
