// Vectors of width 1 are scalars.
#define VECTOR(type, N) VECTOR_##N(type)
#define VECTOR_1(type) type
#define VECTOR_2(type) type##2
#define VECTOR_3(type) type##3
#define VECTOR_4(type) type##4
#define VECTOR_8(type) type##8
#define VECTOR_16(type) type##16

#define LOAD(N, from) vload##N(0, from)
#define STORE(N, value, to) vstore##N(value, 0, to)
#define vload1(offset, from) (from)[offset]
#define vstore1(value, offset, to) (to)[offset] = value
