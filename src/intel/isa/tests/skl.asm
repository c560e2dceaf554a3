// What only Gen9 has, or spells in its own way.
mad (8|M0) r2.0<1>:f r3.0<2;1>:f r4.1<0;0>:f -r5.0<1>:f
mad (1|M0) r2.5<1>:f r3.1<0;0>:f r4.1<0;0>:f -r5.7<0>:f
mad (1|M0) r2.1<1>:df r3.1<0;0>:df r4.1<0;0>:df -r5.3<0>:df
mad (1|M0) r2.5<1>:hf r3.1<0;0>:hf r4.1<0;0>:hf -r5.7<0>:hf
lrp (16|M0) r2.0<1>:f r4.0<2;1>:f r6.0<2;1>:f r8.0<1>:f
pln (16|M0) r2.0<1>:f r4.4<0;1,0>:f r6.0<8;8,1>:f
math.pow (8|M0) (sat)r2.0<1>:f r3.0<8;8,1>:f 2.5:f
math.invm (4|M0) (eo)f0.0 r2.mme0:df r3.nomme:df r4.nomme:df
madm (4|M0) r2.mme1:df r3.nomme:df r4.mme2:df -r6.mme7:df
mov (8|M0) r2.0<1>:df 1.1:df {NoDDChk,NoDDClr,Switch}
mov (8|M0) r2.0<1>:q -4886718345:q
send (16|M0) r10:w r4 0xC 0x04205E00
send (16|M0) r10 r4:f 0x1234000C a0.0
sends (16|M0) null:w r4 r8 0x8C 0x04025E00
sends (16|M0) r2:f r4 null a0.2 a0.0
(W) wait n0.0<0;1,0>:ud
sendsc (16|M0) null:ud r112 r120 0x123400A5 0x04031000 {EOT}
