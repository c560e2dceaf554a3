// One of each kind of operand and branch that both generations have.
top:
(W) mov (1|M0) f0.1<1>:uw r1.14<0;1,0>:uw
(W) and (1|M0) a0.1<1>:ud sr0.2<0;1,0>:ud 0xFF:ud
mov (8|M0) r2.0<1>:f r[a0.2,-32]<1,0>:f
mov (8|M0) r[a0.1,4]<1>:f r[a0.0]<8;8,1>:f
mov (8|M0) r2.0<1>:w -3:w
mov (8|M0) r2.0<1>:uw 0x76543210:uv
mov (4|M0) r2.0<1>:f 0x30201000:vf
mov (8|M0) r2.0<1>:f 0x3F800001:f
mov (8|M0) r2.0<1>:f -qnan(0x1):f
mov (8|M0) r2.0<1>:f -inf:f
mov (8|M0) r2.0<1>:f -0.0:f
mov (8|M0) r2.0<1>:f 1.234567e+10:f
mov (8|M0) r2.0<1>:hf 1.5:hf
mov (8|M0) r2.0<4>:ub r3.0<8;8,1>:d
add (16|M16) (sat)r2.0<1>:f -r4.0<4;4,0>:f (abs)r6.1<4;4,0>:f
add (8|M0) r2.0<1>:d r4.0<8;8,1>:d -7:d
mul (8|M0) r2.0<1>:f r4.0<8;8,1>:f r6.0<8;8,1>:f
mul (8|M0) acc0.0<1>:ud r4.0<8;8,1>:ud r6.0<16;8,2>:uw
mach (8|M0) r2.0<1>:ud r4.0<8;8,1>:ud r6.0<8;8,1>:ud {AccWrEn}
not (8|M0) r2.0<1>:d ~r3.0<8;8,1>:d
(W&~f1.0.any4h) cmp (8|M8) (lt)f1.0 null<1>:f r3.0<8;8,1>:f 1e+20:f
math.iqot (8|M0) r2.0<1>:d r3.0<8;8,1>:d r4.0<8;8,1>:d
(f0.0) if (16|M0) otherwise joined
(f0.1) break (16|M0) before_else repeat
before_else:
else (16|M0) joined joined
otherwise:
(f0.1) cont (16|M0) joined repeat
joined:
endif (16|M0) repeat
repeat:
(f0.0) while (16|M0) top
(~f1.0.any4h) halt (16|M0) rejoin rejoin
(f0.0) goto.b (16|M0) rejoin rejoin
rejoin:
join (16|M0) jump
jump:
(W&f0.0) jmpi top
(W) jmpi r3.1
call (8|M0) r10.2 function
function:
nop
ret (8|M0) r10.2
