uint32 value
