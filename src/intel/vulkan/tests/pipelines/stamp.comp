#version 450
// Writes a specialisation constant plus an entry of the kernel's constant data.
layout(local_size_x_id = 1) in;
layout(constant_id = 0) const uint stamp = 0;
layout(push_constant) uniform Push { uint index; };
layout(binding = 0) buffer Data { uint word; };

const uint primes[20] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71};

void main()
{
   word = stamp + primes[index];
}
