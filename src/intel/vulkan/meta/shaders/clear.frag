/* The hardware takes a colour's bits as the target's format says, so one type
 * serves for all.
 */
#version 460

layout(constant_id = 0) const uint TARGETS = 1;

layout(push_constant) uniform Clear {
   uvec4 colors[8];
};

#define TARGET(i) layout(location = i) out uvec4 target##i
#define WRITE(i) if ((TARGETS >> i & 1) != 0) target##i = colors[i]

TARGET(0); TARGET(1); TARGET(2); TARGET(3);
TARGET(4); TARGET(5); TARGET(6); TARGET(7);

void main()
{
   WRITE(0); WRITE(1); WRITE(2); WRITE(3);
   WRITE(4); WRITE(5); WRITE(6); WRITE(7);
}
