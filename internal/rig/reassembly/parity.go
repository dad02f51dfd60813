package reassembly

// The Cauchy Reed-Solomon code of docs/protocol.md, over GF(256).

var power, logarithm = fieldTables()

func fieldTables() (power [510]byte, logarithm [256]int) {
	for i, x := 0, 1; i < 255; i++ {
		power[i], power[i+255], logarithm[x] = byte(x), byte(x), i
		if x <<= 1; x > 255 {
			x ^= 0x11d
		}
	}
	return power, logarithm
}

// addQuotient adds src divided by divisor to dst.
func addQuotient(dst, src []byte, divisor byte) {
	scaled := power[255-logarithm[divisor]:]
	for i, b := range src {
		if b != 0 {
			dst[i] ^= scaled[logarithm[b]]
		}
	}
}

func inverse(b byte) byte { return power[255-logarithm[b]] }

// restore fills in the message's own shards that are nil, from as many of parity.
func restore(shards [][]byte, parity map[byte][]byte) {
	var missing []byte
	for c, shard := range shards {
		if shard == nil {
			missing = append(missing, byte(c))
		}
	}
	// An equation is the coefficients of the missing shards, then their sum.
	var equations [][]byte
	for r, sum := range parity {
		var equation []byte
		for _, c := range missing {
			equation = append(equation, inverse(r^c))
		}
		equation = append(equation, sum...)
		for c, shard := range shards {
			addQuotient(equation[len(missing):], shard, r^byte(c))
		}
		equations = append(equations, equation)
	}
	solve(equations)
	for i, c := range missing {
		shards[c] = equations[i][len(missing):]
	}
}

// solve is Gauss-Jordan elimination. No pivot is zero, as every square part of a Cauchy matrix is invertible.
func solve(equations [][]byte) {
	for i, equation := range equations {
		equations[i] = make([]byte, len(equation))
		addQuotient(equations[i], equation, equation[i])
		for j, other := range equations {
			if j != i && other[i] != 0 {
				addQuotient(other, equations[i], inverse(other[i]))
			}
		}
	}
}
