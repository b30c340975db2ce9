; Vectors and structs as values: lanes, shuffles, a reduction, and bits cut in other ways.
define internal {i32, i1} @checked(i32 %a, i32 %b) {
  %sum = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  ret {i32, i1} %sum
}

define i32 @kernel(<4 x i32>* %p, i32 %lane) {
start:
  %first = load <4 x i32>, <4 x i32>* %p
  br label %loop
loop:
  %v = phi <4 x i32> [%first, %start], [%next, %loop]
  %turned = shufflevector <4 x i32> %v, <4 x i32> <i32 7, i32 0, i32 0, i32 0>, <4 x i32> <i32 1, i32 2, i32 3, i32 4>
  %next = add <4 x i32> %turned, <i32 1, i32 1, i32 1, i32 1>
  %small = icmp slt <4 x i32> %next, <i32 8, i32 8, i32 8, i32 8>
  %mask = bitcast <4 x i1> %small to i4
  %more = icmp ne i4 %mask, 0
  br i1 %more, label %loop, label %end
end:
  %halves = bitcast <4 x i32> %next to <8 x i16>
  %marked = insertelement <8 x i16> %halves, i16 1, i32 %lane
  %wide = bitcast <8 x i16> %marked to <2 x i64>
  %back = bitcast <2 x i64> %wide to <4 x i32>
  store <4 x i32> %back, <4 x i32>* %p
  %total = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %next)
  %one = extractelement <4 x i32> %next, i32 %lane
  %pair = call {i32, i1} @checked(i32 %total, i32 %one)
  %result = extractvalue {i32, i1} %pair, 0
  ret i32 %result
}

declare {i32, i1} @llvm.sadd.with.overflow.i32(i32, i32)
declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>)
