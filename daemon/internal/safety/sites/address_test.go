package sites

import "testing"

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"https://shop.example/cart", `http:\\a@b:1\c`, "http://[::1]:80", "http://0x7f.1", "https://ü.example./", "http://[", "http://.:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		p, ok := Parse(address)
		if ok && !p.Under(p.Host) {
			t.Errorf("%q is not under its own host %q", address, p.Host)
		}
	})
}
