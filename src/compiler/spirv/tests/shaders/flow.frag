#version 450
#extension GL_EXT_demote_to_helper_invocation : enable
#extension GL_EXT_terminate_invocation : enable
#extension GL_EXT_control_flow_attributes : enable
layout(location = 0) flat in int n;
layout(location = 1) in float x;
layout(location = 0) out float color;

// --- a for loop has phis only for what it carries
void main() {
   float sum = 0, unchanged = x;
   [[unroll]] for (int i = 0; i < n; i++) {
      float temporary = unchanged * float(i);
      sum += temporary;
   }
   color = sum;
}
// ARGS: --raw
// NEVER: phi endif
// CHECK: loop flatten
// CHECK-NEXT: [[SUM:%[0-9]+]] = phi.32 0,
// CHECK-NEXT: phi.32 0,
// CHECK: break_if
// CHECK: endloop
// CHECK-NEXT: phi.32 [[SUM]]{{$}}

// --- continue puts the rest in an arm
void main() {
   color = 0;
   for (int i = 0; i < n; i++) {
      if (color > x)
         continue;
      color = sin(color);
   }
}
// NEVER: phi.1 break_if endloop
// CHECK: break_if
// CHECK: if %
// CHECK-NEXT: fsin
// CHECK: endif
// CHECK: iadd
// CHECK-NEXT: endloop

// --- early returns become else arms
float f() {
   if (n == 1)
      return sin(x);
   if (n == 2)
      return cos(x);
   return exp2(x);
}
void main() { color = f(); }
// NEVER: phi.1 loop
// CHECK: fsin
// CHECK-NEXT: else
// CHECK: fcos
// CHECK-NEXT: else
// CHECK: fexp2
// CHECK-NEXT: endif

// --- a return from a loop skips the rest by a flag
float f() {
   for (int i = 0; i < n; i++) {
      if (float(i) > x)
         return float(i);
   }
   return sin(x);
}
void main() { color = f(); }
// CHECK: endloop
// CHECK: [[FINISHED:%[0-9]+]] = phi.1 true, false
// CHECK: if [[FINISHED]]
// CHECK: fsin

// --- a switch is a chain with the default last
void main() {
   switch (n) {
   case 1: color = sin(x); break;
   default: color = exp2(x); break;
   case 2: case 3: color = cos(x); break;
   }
}
// NEVER: phi.1 loop
// CHECK: fsin
// CHECK-NEXT: else
// CHECK: ior.1
// CHECK: fcos
// CHECK-NEXT: else
// CHECK: fexp2

// --- lanes that fall through join those of the next case
void main() {
   color = x;
   switch (n) {
   case 1: color = sin(color);
   case 2: color = cos(color);
   }
}
// NEVER: loop fcos
// CHECK: [[ONE:%[0-9]+]] = ieq.1 %{{[0-9]+}}, 1
// CHECK: fsin
// CHECK: endif
// CHECK: [[BOTH:%[0-9]+]] = ior.1 [[ONE]]
// CHECK-NEXT: if [[BOTH]]
// CHECK-NEXT: fcos

// --- wrappers that cannot repeat are no loops
void main() {
   color = x;
   do {
      if (n == 1)
         break;
      switch (0) {
      default:
         if (n == 2)
            break;
         color = sin(x);
      }
   } while (false);
}
// NEVER: phi.1 loop
// CHECK: if %
// CHECK: if %
// CHECK-NEXT: fsin

// --- a constant argument decides a branch
float f(bool b) { if (b) return sin(x); return cos(x); }
void main() { color = f(false); }
// ARGS: --raw
// NEVER: fsin endif
// CHECK: fcos

// --- discard is a demote without control flow
void main() {
   if (x < 0.5)
      discard;
   color = dFdx(x);
}
// NEVER: endif terminate_if
// CHECK: [[C:%[0-9]+]] = flt.1
// CHECK-NEXT: demote_if [[C]]
// CHECK-NEXT: ddx

// --- a discarded lane stops before a loop that it might never leave
void main() {
   if (n < 0)
      discard;
   color = dFdx(x);
   for (int i = 0; i != n; i++)
      color += x;
}
// CHECK: demote_if [[C:%[0-9]+]]
// CHECK: ddx
// CHECK: terminate_if [[C]]
// CHECK-NEXT: loop

// --- discard terminates in the loop of a caller
void f() { if (color > x) discard; }
void main() {
   color = 0;
   while (n > 0) { f(); color += 1; }
}
// NEVER: demote_if endif
// CHECK: loop
// CHECK: terminate_if %
// CHECK: endloop

// --- demote and terminate
void main() {
   bool before = helperInvocationEXT();
   demote;
   color = float(before) + float(helperInvocationEXT());
   if (n == 0)
      terminateInvocation;
}
// NEVER: endif
// CHECK: is_helper_invocation
// CHECK-NEXT: demote_if true
// CHECK: is_helper_invocation
// CHECK: terminate_if %
