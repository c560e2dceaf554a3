// What only Gen12 has, or spells in its own way.
mad (8|M0) r2.0<1>:f r3.0<8;1>:f r4.1<0;0>:f -r5.0<1>:f {@7}
mad (8|M0) r2.0<1>:f r3.0<1;0>:f acc0.0<4;1>:f 2.0:hf {@2,$1.dst}
mad (1|M0) r2.2<2>:d -3:w r4.1<0;0>:d r5.3<0>:uw {$15.src}
dp4a (8|M0) r2.0<1>:d r3.0<8;1>:d r4.0<8;1>:ud r5.0<1>:d
rol (8|M0) r2.0<1>:ud r3.0<8;8,1>:ud 0x3:ud
math.inv (8|M0) r2.0<1>:f r3.0<8;8,1>:f {@1,$2}
math.invm (8|M0) (eo)f0.0 r2.mme0:f r3.nomme:f r4.nomme:f {$3}
sync.nop null {$1.dst}
sync.allrd ($1,$3)
(W) sync.bar null
send.dc1 (16|M0) r10 r4 null 0x0 0x04205E00 {@1,$3}
send.smpl (16|M0) r10 r4 r6 a0.2 a0.0 {Atomic,Serialize,$3}
sendc.rc (16|M0) null r112 r120 0x12345080 0x04031000 {EOT,@1}
