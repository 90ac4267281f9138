//go:build !amd64 || purego

package block

const best = portable

func (c *Cipher) setKey(_ tier, key Block)               { c.setKeyPortable(key) }
func (c *Cipher) encrypt(dst, src []Block, offset Block) { c.encryptPortable(dst, src, offset) }
func (c *Cipher) count(dst []Block, first uint64)        { c.countPortable(dst, first) }
func (*Cipher) keystream([]Block, Block, bool) {
	panic("block: the portable keystream is the library's")
}

func (c *Cipher) hash(dst []uint64, stride int, src []Block, offset Block) {
	c.hashPortable(dst, stride, src, offset)
}

func (c *Cipher) hashApart(low, high []uint64, src []Block, offset Block) {
	c.hashApartPortable(low, high, src, offset)
}

func (c *Cipher) branch(left, right []Block, sums *[Group]Block) {
	c.branchPortable(left, right, sums)
}

func (tier) gather(dst, src, table, picks []Block, lanes int) {
	gatherPortable(dst, src, table, picks, lanes)
}
func (tier) bit(dst []uint64, src []Block, j int)  { bitPortable(dst, src, j) }
func (tier) half(dst []uint64, src []Block, j int) { halfPortable(dst, src, j) }
