define spir_kernel void @k(ptr addrspace(1) %x, i32 %n) #0 !kernel_arg_type !1 !kernel_arg_type_qual !2 {
  %1 = load i32, ptr addrspacecast (ptr addrspace(2) @table.const to ptr)
  %2 = call i64 @_Z12convert_longi(i32 %1)
  ret void
}
!1 = !{!"Pair<int, int>*", !"uint"}
!2 = !{!"const", !""}
