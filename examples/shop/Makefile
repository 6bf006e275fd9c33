.PHONY: check
check:
	bash -n scripts/report.sh
	python3 -m unittest discover -s tests 2>&1 | tail -n 3
