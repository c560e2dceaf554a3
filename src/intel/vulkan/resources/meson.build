tvk_sources += files()
