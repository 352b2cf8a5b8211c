//go:build !unix

package modelfiles

type identity struct{}

func identityOf(string) identity { return identity{} }
