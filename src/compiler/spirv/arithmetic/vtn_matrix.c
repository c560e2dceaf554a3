/* Products of vectors and matrices, and determinants. A matrix is its columns,
 * one after the other. Multiplies and adds stay apart until the last pass fuses
 * them, so that a zero or a one in a matrix folds away.
 *
 * (P * V) * v is 80 multiplies and P * (V * v) is 32, so a product of matrices
 * remembers its factors, and a vector is multiplied by those in turn.
 */
#include "compiler/spirv/vtn_private.h"

struct matrix {
   const nir_ref *refs;
   size_t rows, columns;
};

#define MAX_SIDE 4

/* How many of the latest products a matrix is looked for in. */
#define PRODUCTS_SEARCHED 16

/* A copy of a matrix, which is cheap to transpose and to cut down. */
struct grid {
   nir_ref at[MAX_SIDE][MAX_SIDE]; /* By row and column. */
   size_t rows, columns;
};

struct vtn_product {
   struct grid left, right, result;
   size_t uses_left; /* Until the product itself would have been cheaper. */
};

static unsigned
component_bits(const struct vtn_type *type)
{
   return type->kind == VTN_MATRIX ? type->element->bit_size : type->bit_size;
}

/* A vector is one column. */
static struct matrix
shape_of(const struct vtn_type *type, const nir_ref *refs)
{
   if (type->kind == VTN_MATRIX)
      return (struct matrix){refs, type->element->length, type->length};
   return (struct matrix){refs, type->base == VTN_FLOAT ? type->length : 0, 1};
}

static struct matrix
matrix_operand(struct vtn_builder *b, uint32_t word, bool is_matrix)
{
   struct vtn_ssa value = vtn_operand(b, word);
   struct matrix m = shape_of(value.type, value.refs);

   if (!m.rows || (m.columns > 1) != is_matrix ||
       component_bits(value.type) != component_bits(b->in.type))
      vtn_fail(b, "%%%u has the wrong type", b->in.w[word]);
   return m;
}

static struct matrix
as_row(struct matrix column)
{
   return (struct matrix){column.refs, 1, column.rows};
}

static nir_ref *
matrix_result(struct vtn_builder *b, size_t rows, size_t columns)
{
   struct matrix m = shape_of(b->in.type, NULL);

   vtn_require_result(b, (m.rows == rows && m.columns == columns) ||
                            (rows == 1 && m.rows == columns && m.columns == 1));
   return vtn_result(b);
}

static nir_ref
strided_dot(nir_builder *nb, const nir_ref *x, size_t x_step, const nir_ref *y,
            size_t count)
{
   /* Start from a term that is a bare factor, as with w = 1, so that every
    * product has an add to fuse with.
    */
   size_t first = 0;
   if (!(nb->flags & NIR_EXACT) &&
       (nir_is_const_value(nb->shader, y[count - 1], float_to_bits(1)) ||
        nir_is_const_value(nb->shader, x[(count - 1) * x_step],
                           float_to_bits(1))))
      first = count - 1;

   nir_ref sum = nir_fmul(nb, x[first * x_step], y[first]);
   for (size_t i = 0; i < count; i++) {
      if (i != first)
         sum = nir_fadd(nb, sum, nir_fmul(nb, x[i * x_step], y[i]));
   }
   return sum;
}

nir_ref
vtn_dot(nir_builder *nb, const nir_ref *x, const nir_ref *y, unsigned count)
{
   return strided_dot(nb, x, 1, y, count);
}

static struct grid
grid_of(struct matrix m)
{
   struct grid grid = {.rows = m.rows, .columns = m.columns};
   for (size_t i = 0; i < m.rows * m.columns; i++)
      grid.at[i % m.rows][i / m.rows] = m.refs[i];
   return grid;
}

static struct grid
transposed(const struct grid *m)
{
   struct grid grid = {.rows = m->columns, .columns = m->rows};
   for (size_t row = 0; row < m->rows; row++) {
      for (size_t column = 0; column < m->columns; column++)
         grid.at[column][row] = m->at[row][column];
   }
   return grid;
}

/* Whether `m` is the top left of `whole`, as mat3(M) is, or its transpose. */
static bool
is_corner(const struct grid *m, const struct grid *whole, bool is_transposed)
{
   for (size_t row = 0; row < m->rows; row++) {
      for (size_t column = 0; column < m->columns; column++) {
         if (m->at[row][column] !=
             (is_transposed ? whole->at[column][row] : whole->at[row][column]))
            return false;
      }
   }
   return true;
}

/* Only those of this block: factors from another may be out of sight, or
 * outside a loop that their product is better kept out of.
 */
static uint32_t
usable_products(struct vtn_builder *b)
{
   if (b->products_block != nir_block_stamp(&b->nb))
      b->products.count = 0;
   b->products_block = nir_block_stamp(&b->nb);
   return b->nb.flags & NIR_EXACT ? 0 : b->products.count;
}

/* result = m * vector, where m may be one of the products in [first, end). */
static void
apply(struct vtn_builder *b, const struct grid *m, const nir_ref *vector,
      uint32_t first, uint32_t end, nir_ref *result)
{
   for (uint32_t i = end; i-- > first;) {
      struct vtn_product *p = &b->products.data[i];
      bool as_it_is = is_corner(m, &p->result, false);
      if (!p->uses_left || (!as_it_is && !is_corner(m, &p->result, true)))
         continue;

      struct grid outer = as_it_is ? p->left : transposed(&p->right);
      struct grid inner = as_it_is ? p->right : transposed(&p->left);
      nir_ref between[MAX_SIDE] = {NIR_NONE};
      outer.rows = m->rows;
      inner.columns = m->columns;
      p->uses_left--;
      apply(b, &inner, vector, first, i, between);
      apply(b, &outer, between, first, i, result);
      return;
   }

   for (size_t row = 0; row < m->rows; row++)
      result[row] = strided_dot(&b->nb, m->at[row], 1, vector, m->columns);
}

/* Returns false, having done nothing, unless the block has products. */
static bool
multiply_by_factors(struct vtn_builder *b, struct matrix x, struct matrix y,
                    nir_ref *result)
{
   uint32_t end = usable_products(b);
   if (!end)
      return false;

   struct grid m = grid_of(x.rows == 1 ? y : x);
   if (x.rows == 1)
      m = transposed(&m);
   apply(b, &m, x.rows == 1 ? x.refs : y.refs,
         end - MIN2(end, PRODUCTS_SEARCHED), end, result);
   return true;
}

static void
remember_product(struct vtn_builder *b, struct matrix x, struct matrix y,
                 const nir_ref *result)
{
   bool has_folded = true;
   for (size_t i = 0; i < x.rows * y.columns; i++)
      has_folded &= nir_is_literal(b->nb.shader, result[i]);
   if (has_folded || b->nb.flags & NIR_EXACT)
      return;

   usable_products(b);
   *vec_append(b->scratch, &b->products) = (struct vtn_product){
      grid_of(x), grid_of(y),
      grid_of((struct matrix){result, x.rows, y.columns}), y.columns - 1};
}

static void
multiply(struct vtn_builder *b, struct matrix x, struct matrix y)
{
   vtn_require(b, x.columns == y.rows, "the sizes of its operands differ");

   nir_ref *result = matrix_result(b, x.rows, y.columns);
   if ((x.rows == 1 || y.columns == 1) && multiply_by_factors(b, x, y, result))
      return;

   for (size_t column = 0; column < y.columns; column++) {
      for (size_t row = 0; row < x.rows; row++) {
         result[column * x.rows + row] = strided_dot(
            &b->nb, &x.refs[row], x.rows, &y.refs[column * y.rows], y.rows);
      }
   }
   if (b->in.op == SpvOpMatrixTimesMatrix)
      remember_product(b, x, y, result);
}

static void
scale(struct vtn_builder *b, struct matrix x)
{
   nir_ref factor =
      vtn_vector_operand(b, 4, VTN_FLOAT, component_bits(b->in.type), 1)
         .refs[0];
   nir_ref *result = matrix_result(b, x.rows, x.columns);

   for (size_t i = 0; i < x.rows * x.columns; i++)
      result[i] = nir_fmul(&b->nb, x.refs[i], factor);
}

void
vtn_handle_product(struct vtn_builder *b)
{
   SpvOp op = b->in.op;
   struct matrix x = matrix_operand(b, 3,
                                    op == SpvOpMatrixTimesScalar ||
                                       op == SpvOpMatrixTimesVector ||
                                       op == SpvOpMatrixTimesMatrix);

   if (op == SpvOpVectorTimesScalar || op == SpvOpMatrixTimesScalar) {
      scale(b, x);
      return;
   }

   struct matrix y = matrix_operand(
      b, 4, op == SpvOpVectorTimesMatrix || op == SpvOpMatrixTimesMatrix);
   if (op == SpvOpOuterProduct)
      multiply(b, x, as_row(y));
   else
      multiply(b, x.columns > 1 ? x : as_row(x), y);
}

void
vtn_transpose(struct vtn_builder *b)
{
   struct matrix m = matrix_operand(b, 3, true);
   nir_ref *result = matrix_result(b, m.columns, m.rows);

   for (size_t row = 0; row < m.rows; row++) {
      for (size_t column = 0; column < m.columns; column++)
         *result++ = m.refs[column * m.rows + row];
   }
}

/* The determinant of the given sets of rows and columns, expanded along the
 * first column. The builder shares the smaller ones between cofactors.
 */
static nir_ref
minor_of(nir_builder *nb, struct matrix m, unsigned rows, unsigned columns)
{
   const nir_ref *column = &m.refs[__builtin_ctz(columns) * m.rows];
   unsigned others = columns & (columns - 1);
   nir_ref sum = NIR_NONE;
   bool is_negative = false;

   if (!others)
      return column[__builtin_ctz(rows)];

   foreach_bit(row, rows) {
      nir_ref rest = minor_of(nb, m, rows & ~(1u << row), others);
      nir_ref term = nir_fmul(nb, column[row], rest);
      if (is_negative)
         term = nir_fneg(nb, term);
      sum = sum ? nir_fadd(nb, sum, term) : term;
      is_negative = !is_negative;
   }
   return sum;
}

static struct matrix
square_operand(struct vtn_builder *b)
{
   struct matrix m = matrix_operand(b, 5, true);
   vtn_require(b, m.rows == m.columns, "the matrix is not square");
   return m;
}

void
vtn_determinant(struct vtn_builder *b)
{
   struct matrix m = square_operand(b);
   unsigned all = bit_mask(m.rows);

   *matrix_result(b, 1, 1) = minor_of(&b->nb, m, all, all);
}

void
vtn_matrix_inverse(struct vtn_builder *b)
{
   nir_builder *nb = &b->nb;
   struct matrix m = square_operand(b);
   unsigned all = bit_mask(m.rows);
   nir_ref *result = matrix_result(b, m.rows, m.rows);
   nir_ref factor = nir_frcp(nb, minor_of(nb, m, all, all));

   for (unsigned column = 0; column < m.rows; column++) {
      for (unsigned row = 0; row < m.rows; row++) {
         nir_ref cofactor =
            minor_of(nb, m, all & ~(1u << column), all & ~(1u << row));
         if ((row + column) % 2)
            cofactor = nir_fneg(nb, cofactor);
         *result++ = nir_fmul(nb, cofactor, factor);
      }
   }
}
