package isa

import "testing"

func TestNumberedSpecialRegistersEndWherePtxasEndsThem(t *testing.T) {
	for name, exists := range map[string]bool{
		"%envreg0": true, "%envreg31": true, "%envreg32": false, "%envreg01": false,
		"%pm7": true, "%pm8": false, "%pm7_64": true, "%pm#": false,
		"%reserved_smem_offset_1": true, "%reserved_smem_offset_2": false,
		"tid": false, "%tid.x": false,
	} {
		register := LookupSpecial(name)
		if (register != nil) != exists || exists && register.Name != name {
			t.Errorf("LookupSpecial(%q) = %v, but exists is %v", name, register, exists)
		}
	}
}

func TestUpperPerformanceCountersCameLater(t *testing.T) {
	old := Platform{Version: 23}
	if !LookupSpecial("%pm3").Gate.Allows(old) || LookupSpecial("%pm4").Gate.Allows(old) {
		t.Error("PTX 2.3 should have the fourth counter and lack the fifth")
	}
}

func TestEverySpecialRegisterIsDescribed(t *testing.T) {
	for _, register := range SpecialRegisters() {
		if register.Doc == "" || register.Type == NoType {
			t.Errorf("%s lacks a description or a type", register.Name)
		}
	}
}
