package machine

// tensorState is a block's tensor memory.
type tensorState struct{}

func (b *Block) checkTensorMemoryFreed() {}
