/* Products of vectors and matrices, and determinants. A matrix is its columns,
 * one after the other. Multiplies and adds stay apart until the last pass fuses
 * them, so that a zero or a one in a matrix folds away.
 */
#include "compiler/spirv/vtn_private.h"

struct matrix {
   const nir_ref *refs;
   size_t rows, columns;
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

static void
multiply(struct vtn_builder *b, struct matrix x, struct matrix y)
{
   vtn_require(b, x.columns == y.rows, "the sizes of its operands differ");

   nir_ref *result = matrix_result(b, x.rows, y.columns);
   for (size_t column = 0; column < y.columns; column++) {
      for (size_t row = 0; row < x.rows; row++) {
         *result++ = strided_dot(&b->nb, &x.refs[row], x.rows,
                                 &y.refs[column * y.rows], y.rows);
      }
   }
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
