// The normal equations of a small least-squares problem in each lane.

TERAVOX_LANES_BEGIN

/// Every loop is unrolled, so that a GPU can keep all of this in registers.
template <int Size>
struct NormalEquations {
  using Vector = Registers<Floats, Size>;

  Registers<Floats, Size*(Size + 1) / 2> matrix;  ///< This is the lower triangle, row by row.
  Vector gradient;

  TERAVOX_LANEWISE Floats& at(int row, int column) { return matrix[row * (row + 1) / 2 + column]; }

  TERAVOX_LANEWISE void clear() {
    TERAVOX_UNROLLED
    for (int row = 0; row < Size; ++row) {
      gradient[row] = all(0);
      TERAVOX_UNROLLED
      for (int column = 0; column <= row; ++column) at(row, column) = all(0);
    }
  }

  TERAVOX_LANEWISE void add(const Vector& slopes, Floats residual) {
    TERAVOX_UNROLLED
    for (int row = 0; row < Size; ++row) {
      gradient[row] = mul_add(slopes[row], residual, gradient[row]);
      TERAVOX_UNROLLED
      for (int column = 0; column <= row; ++column)
        at(row, column) = mul_add(slopes[row], slopes[column], at(row, column));
    }
  }

  /// Replaces the matrix by its Cholesky factor, with the diagonal inverted. The diagonal is first
  /// raised by the share `damping`. What the data do not fix gets a huge variance, and not a NaN.
  TERAVOX_LANEWISE void factorise(Floats damping) {
    TERAVOX_UNROLLED
    for (int row = 0; row < Size; ++row) {
      const Floats least = mul_add(at(row, row), all(1e-7F), all(1e-20F));
      at(row, row) = mul_add(at(row, row), damping, at(row, row));
      TERAVOX_UNROLLED
      for (int column = 0; column <= row; ++column) {
        Floats sum = at(row, column);
        TERAVOX_UNROLLED
        for (int inner = 0; inner < column; ++inner) sum -= at(row, inner) * at(column, inner);
        at(row, column) =
            column < row ? sum * at(column, column) : all(1) / root(keep_max(least, sum));
      }
    }
  }

  /// Solves with the factor alone, and returns the squared length of the solution. For the gradient
  /// that is the fall in chi-squared which a step promises, and for a unit vector it is a variance.
  TERAVOX_LANEWISE Floats solve_forward(Vector& values) {
    Floats squares = all(0);
    TERAVOX_UNROLLED
    for (int row = 0; row < Size; ++row) {
      TERAVOX_UNROLLED
      for (int column = 0; column < row; ++column) values[row] -= at(row, column) * values[column];
      values[row] *= at(row, row);
      squares = mul_add(values[row], values[row], squares);
    }
    return squares;
  }

  TERAVOX_LANEWISE void solve_backward(Vector& values) {
    TERAVOX_UNROLLED
    for (int row = Size - 1; row >= 0; --row) {
      TERAVOX_UNROLLED
      for (int below = row + 1; below < Size; ++below)
        values[row] -= at(below, row) * values[below];
      values[row] *= at(row, row);
    }
  }

  TERAVOX_LANEWISE Floats variance_of(int unknown) {
    Vector unit;
    TERAVOX_UNROLLED
    for (int row = 0; row < Size; ++row) unit[row] = all(row == unknown ? 1 : 0);
    return solve_forward(unit);
  }
};

TERAVOX_LANES_END
