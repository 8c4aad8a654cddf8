installCRDs: true
keepCRDs: true
