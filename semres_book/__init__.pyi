from .publishing.chapter import Chapter as Chapter
