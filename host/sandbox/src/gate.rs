//! A local sandbox's one way out: a proxy, under whatever its grant is at the time.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tenon_egress::{Client, Error, Patron};
use tenon_types::{Grant, HostPattern};

use crate::Permit;
use crate::permit::SharedFolder;

/// Hears what a sandbox reaches. The proxy cannot tell which job asked, so all hear of everything.
pub trait Witness: Send + Sync {
    fn reached(&self, _destination: &str) {}

    fn denied(&self, cause: &str, remedy: &str);
}

/// What a sandbox has from its lease, or from its template while it has none.
pub(crate) struct Tenancy {
    pub(crate) permit: Arc<Permit>,
    pub(crate) folder: Option<SharedFolder>,
    witnesses: Mutex<Vec<Weak<dyn Witness>>>,
}

pub(crate) struct Gate {
    pub(crate) tenancy: Mutex<Arc<Tenancy>>,
    client: Mutex<Option<(Vec<HostPattern>, Arc<Client>)>>,
}

impl Tenancy {
    pub(crate) fn new(permit: Arc<Permit>, folder: Option<SharedFolder>) -> Arc<Self> {
        Arc::new(Self { permit, folder, witnesses: Mutex::default() })
    }

    pub(crate) fn admit(&self, witness: &Arc<impl Witness + 'static>) {
        let mut witnesses = self.witnesses.lock();
        witnesses.retain(|known| known.strong_count() > 0);
        witnesses.push(Arc::downgrade(witness) as _);
    }

    fn witnesses(&self) -> Vec<Arc<dyn Witness>> {
        self.witnesses.lock().iter().filter_map(Weak::upgrade).collect()
    }
}

impl Gate {
    pub(crate) fn new(tenancy: Arc<Tenancy>) -> Arc<Self> {
        Arc::new(Self { tenancy: Mutex::new(tenancy), client: Mutex::default() })
    }

    pub(crate) fn tenancy(&self) -> Arc<Tenancy> {
        self.tenancy.lock().clone()
    }
}

impl Patron for Gate {
    fn client(&self) -> Arc<Client> {
        let hosts = self.tenancy().permit.grantor.grant().unwrap_or_default().hosts;
        let mut kept = self.client.lock();
        kept.take_if(|(allowed, _)| *allowed != hosts);
        kept.get_or_insert_with(|| (hosts.clone(), Arc::new(Client::new(hosts)))).1.clone()
    }

    fn reached(&self, destination: &str) {
        self.tenancy().witnesses().iter().for_each(|witness| witness.reached(destination));
    }

    fn failed(&self, error: Error) {
        let (Some(host), tenancy) = (error.needs(), self.tenancy()) else { return };
        let needs = Grant { hosts: vec![host.clone()], ..Grant::default() };
        let (cause, remedy) = (error.to_string(), tenancy.permit.grantor.remedy(&needs));
        tenancy.witnesses().iter().for_each(|witness| witness.denied(&cause, &remedy));
    }
}
