package engine

// RegistryWriter writes subjects.
type RegistryWriter interface{}

func registryWrites(RegistryWriter) []write { return nil }
