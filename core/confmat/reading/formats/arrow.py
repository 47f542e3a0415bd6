"""Arrow and Feather files, and Arrow streams such as Hugging Face data sets."""

import pyarrow
import pyarrow.feather

from confmat.reading.formats.archive import damaged_unless_read
from confmat.reading.table.frames import table_of_arrow
from confmat.reading.table.limits import check_whole_size
from confmat.reading.table.source import Source
from confmat.reading.table.table import Table


def read(source: Source) -> Table:
    check_whole_size(source.size)
    with damaged_unless_read("Arrow"), source.path.open("rb") as file:
        if source.start.startswith(b"FEA1"):
            frame = pyarrow.feather.read_table(file)
        else:
            if source.start.startswith(b"ARROW1"):
                reader = pyarrow.ipc.open_file(file)
                batches = map(reader.get_batch, range(reader.num_record_batches))
            else:
                batches = reader = pyarrow.ipc.open_stream(file)
            kept, size = [], 0
            for batch in batches:
                size += batch.get_total_buffer_size()  # Before PyArrow 25, nbytes fails on text from Polars.
                check_whole_size(size)
                kept.append(batch)
            frame = pyarrow.Table.from_batches(kept, reader.schema)
        frame.validate(full=True)
        return table_of_arrow(source.workspace, frame.column_names, frame.columns)
