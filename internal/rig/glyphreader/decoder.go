package glyphreader

const learntBits = 7

var rates = [16]int32{112, 76, 58, 46, 38, 32, 28, 24, 21, 19, 17, 15, 13, 12, 11, 10}

// A probability is the chance that a bit is 1: a half plus bias 4096ths, after so many bits seen.
type probability struct{ bias, seen int16 }

type numberModel struct {
	length [32]probability
	digits [2 << learntBits]probability
}

// A decoder is an adaptive binary arithmetic decoder.
type decoder struct {
	low, high, value uint32
	in               []byte
}

func newDecoder(data []byte) *decoder {
	d := &decoder{in: data}
	for range 4 {
		d.shift()
	}
	return d
}

func (d *decoder) shift() {
	d.low, d.high, d.value = d.low<<8, d.high<<8|0xFF, d.value<<8
	if len(d.in) > 0 {
		d.value, d.in = d.value|uint32(d.in[0]), d.in[1:]
	}
}

func (d *decoder) flag(p *probability) bool {
	bias := int32(p.bias)
	middle := d.low + (d.high-d.low)>>12*uint32(2048+bias)
	set := d.value <= middle
	if set {
		d.high, bias = middle, bias+(2047-bias)*rates[p.seen]>>8
	} else {
		d.low, bias = middle+1, bias-(2047+bias)*rates[p.seen]>>8
	}
	*p = probability{int16(bias), min(p.seen+1, 15)}
	for (d.low^d.high)>>24 == 0 {
		d.shift()
	}
	return set
}

func (d *decoder) tree(nodes []probability, n int) int {
	v := 1
	for range n {
		v = v<<1 | bit(d.flag(&nodes[v]))
	}
	return v - 1<<n
}

func (d *decoder) number(m *numberModel) int {
	n, v := 0, 1
	for d.flag(&m.length[n]) {
		n++
	}
	if n <= learntBits {
		return 1<<n + d.tree(m.digits[1<<n:], n) - 1
	}
	for range n {
		v = v<<1 | bit(d.flag(&m.digits[0]))
	}
	return v - 1
}

func (d *decoder) signed(m *numberModel) int {
	v := d.number(m)
	return v>>1 ^ -(v & 1)
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
