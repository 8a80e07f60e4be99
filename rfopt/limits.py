"""The largest inputs that rfopt takes. Each is far above real use; docs/files.md lists them."""

FILE_BYTES = 256 * 2**20
SPEC_BYTES = 256 * 2**10
POINTS = 2_000_000  # and lines of a file
PORTS = 64
COLUMNS = 1_000
NESTING = 40
SPEC_ENTRIES = 20_000  # counted with every YAML alias expanded
PARTS = 200
NODES = 200
CIRCUIT_PORTS = 16
TUNED_VALUES = 60
BANDS = 100
GOALS = 50
STATES = 100
STOCK_VALUES = 2_000
SEARCH_PARTS = 8
TOPOLOGIES = 200_000
TRIALS = 10_000_000
ITERATIONS = 1_000_000
RESTARTS = 100_000
FORMULA_CHARACTERS = 4_000
