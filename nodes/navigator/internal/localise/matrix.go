package localise

import "math"

// triple is a small change of pose: x and y in metres, and a turn in radians.
type triple [3]float64

// matrix is a symmetric matrix over triples, or its Cholesky factor. A control cycle allocates nothing, so
// these are fixed arrays.
type matrix [3]triple

func (t triple) dot(u triple) float64 { return t[0]*u[0] + t[1]*u[1] + t[2]*u[2] }

func (t triple) sub(u triple) triple { return triple{t[0] - u[0], t[1] - u[1], t[2] - u[2]} }

// size returns about how far a change moves the end of a beam, in metres.
func (t triple) size() float64 { return math.Sqrt(t[0]*t[0]+t[1]*t[1]) + leverArm*math.Abs(t[2]) }

func (m *matrix) times(t triple) triple { return triple{m[0].dot(t), m[1].dot(t), m[2].dot(t)} }

func (m matrix) transposedTimes(t triple) (product triple) {
	for i := range m {
		product[i] = m[0][i]*t[0] + m[1][i]*t[1] + m[2][i]*t[2]
	}
	return product
}

// cholesky returns the lower triangular factor. It reads only the lower triangle. Where the matrix is
// singular, the factor has a column of zeros.
func (m *matrix) cholesky() (root matrix) {
	const singular = 1e-9 // of the diagonal

	for j := range m {
		pivot := m[j][j] - root[j].dot(root[j])
		if !(pivot > singular*m[j][j]) {
			continue
		}
		pivot = math.Sqrt(pivot)
		for i := j + 1; i < len(m); i++ {
			root[i][j] = (m[i][j] - root[i].dot(root[j])) / pivot
		}
		root[j][j] = pivot
	}
	return root
}

// forwardSubstitute solves m·u = t for a Cholesky factor m.
func (m *matrix) forwardSubstitute(t triple) (u triple) {
	for i := range m {
		if m[i][i] > 0 {
			u[i] = (t[i] - m[i].dot(u)) / m[i][i]
		}
	}
	return u
}

// backSubstitute solves mᵀ·u = t for a Cholesky factor m.
func (m *matrix) backSubstitute(t triple) (u triple) {
	for i := len(m) - 1; i >= 0; i-- {
		if m[i][i] > 0 {
			u[i] = (t[i] - m.transposedTimes(u)[i]) / m[i][i]
		}
	}
	return u
}
