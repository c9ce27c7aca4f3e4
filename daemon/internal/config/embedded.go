package config

// DecodeTOMLText is DecodeTOML for text that is built into the binary. Errors call it by name.
func DecodeTOMLText(name, text string, into any) error {
	_, err := decodeText(name, text, into)
	return err
}
